"""Comparisons on a real Dask cluster, on this machine."""

import os
import signal
import sys
import threading
import time

import dask
import gymnasium
import pytest
from distributed import Client, LocalCluster

from qtui import QtuiError
from qtui.experiments import cluster, user_code
from qtui.experiments.compare import Comparison
from qtui.experiments.variants import make_experiment

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
FILES = {
    "shop/__init__.py": "import gymnasium\n"
    "if 'Till-v0' not in gymnasium.registry:\n"
    "    gymnasium.register('Till-v0', 'shop.till:Till', max_episode_steps=PAYMENTS)\n",
    "shop/till.py": "import gymnasium\n"
    "class Till(gymnasium.Env):\n"
    "    observation_space = action_space = gymnasium.spaces.Discrete(2)\n"
    "    def reset(self, *, seed=None, options=None):\n"
    "        return 0, {}\n"
    "    def step(self, action):\n"
    "        from .stock import prices\n"
    "        return 0, prices.PAY, False, False, {}\n",
    "shop/stock/prices.py": "from shop_rates import PAY\n",
    "shop_rates.py": "PAY = AMOUNT\n",
    "shop/unused.py": "",
}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOCAL) as local, Client(local, set_as_default=False) as client:
        yield client


@pytest.fixture
def write_shop(tmp_path, monkeypatch):
    """Writes the user's package, which this process then meets as a new one would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        gymnasium.registry.pop("Till-v0", None)
        for name in [name for name in sys.modules if name.startswith("shop")]:
            del sys.modules[name]

    def write(amount, payments):
        forget()
        for name, text in FILES.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = text.replace("AMOUNT", str(amount)).replace("PAYMENTS", str(payments))
            (tmp_path / name).write_text(text)

    yield write
    forget()


def scores(comparison):
    return [variant["scores"] for variant in comparison.summary().to_dict()["variants"]]


def test_only_the_users_own_modules_are_packed(write_shop):
    write_shop(1, 1)
    packed = user_code.pack(["shop", "qtui.jit", "numpy", "json", "sys"]).sources
    assert set(packed) == {"shop", "shop.till", "shop.stock", "shop.stock.prices", "shop_rates"}


def test_workers_need_no_copy_and_follow_an_edit(qtui, client, write_shop):
    line = f"compare --env shop:Till-v0 --episodes 5 --seeds 8 --cluster {client.scheduler.address}"
    for amount, payments in ((1, 2), (5, 2), (5, 3)):
        write_shop(amount, payments)
        assert qtui(line, "--json").json["variants"][0]["scores"] == [amount * payments] * 8


def test_a_users_agent_goes_to_the_workers_with_what_it_imports(qtui, client, tmp_path):
    (tmp_path / "shop_rule.py").write_text("def liked(action):\n    return float(action == 1)")
    (agent := tmp_path / "mine.py").write_text(
        "from shop_rule import liked\n"
        "def update(q, state, action, weight=1.0):\n"
        "    q[state, action] = weight * liked(action)"
    )
    line = f"compare --agent {agent} --vary weight=1,-1 --episodes 300 --seeds 2 --json"
    here, there = qtui(line).json, qtui(f"{line} --cluster {client.scheduler.address}").json
    liking, shunning = (variant["scores"] for variant in there["variants"])
    assert liking != shunning
    assert [liking, shunning] == [variant["scores"] for variant in here["variants"]]


def test_other_code_waits_for_the_jobs_that_are_running(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    using, seen = user_code._Host().using, []

    def job(number):
        source = user_code.Source("versioned.py", f"NUMBER = {number % 3}".encode())
        with using(user_code.UserCode({"versioned": source})):
            time.sleep(0.002)
            seen.append(number % 3 == __import__("versioned").NUMBER)

    threads = [threading.Thread(target=job, args=(number,)) for number in range(30)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert seen == [True] * 30


def test_cancelling_stops_the_workers(client):
    def running():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    comparison = Comparison(make_experiment({"episodes": 10**11}))
    thread = threading.Thread(target=comparison.run, args=(None, client.scheduler.address))
    thread.start()
    while running() < 4:
        time.sleep(0.02)
    comparison.cancel()
    thread.join()
    while running():
        time.sleep(0.02)
    assert scores(comparison) == [[]]


def test_the_results_are_the_same_though_a_worker_is_lost(client):
    experiment = make_experiment({"episodes": 30_000}, ["alpha=0.1,0.5"], 20)
    here, there = Comparison(experiment), Comparison(experiment)
    here.run()
    victims = [min(client.run(os.getpid).values())]

    def lose_a_worker(finished):
        if finished == 3:
            os.kill(victims.pop(), signal.SIGKILL)

    there.run(address=client.scheduler.address, on_progress=lose_a_worker)
    assert not victims and scores(here) == scores(there) and len(scores(there)[1]) == 20


@pytest.mark.parametrize(("lost", "message"), [("workers", "no workers"), ("all", "no longer")])
def test_a_lost_cluster_gives_a_message_and_keeps_what_finished(monkeypatch, lost, message):
    monkeypatch.setattr(cluster, "PATIENCE", 1.5)
    comparison = Comparison(make_experiment({"episodes": 20_000}, seeds=300))
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as local,
    ):
        reports = []

        def lose(finished):
            reports.append(finished)
            if len(reports) == 1:
                local.scale(0) if lost == "workers" else local.sync(local.scheduler.close)

        with pytest.raises(QtuiError, match=message):
            comparison.run(address=local.scheduler_address, on_progress=lose)
    assert comparison.finished and not comparison.summary().variants[0].error


def test_a_grid_and_a_process_go_to_the_workers(qtui, client, tmp_path):
    (path := tmp_path / "coin.csv").write_text(
        "state,action,next,probability,reward\nA,go,end,1/2,1\nA,go,A,1/2,0\nA,stop,end,1,0.2\n"
    )
    for world in (path, "grid --noise 0.2"):
        line = f"compare --env {world} --vary alpha=0.1,0.5 --episodes 30 --seeds 2 --json"
        here, there = qtui(line).json, qtui(f"{line} --cluster {client.scheduler.address}").json
        assert [v["scores"] for v in there["variants"]] == [v["scores"] for v in here["variants"]]


def test_batches_of_seeds_on_a_users_world_are_the_same_there_as_here(client, write_shop):
    write_shop(2, 3)
    choices = {"env": "shop:Till-v0", "episodes": 5}
    here, there = (Comparison(make_experiment(choices, seeds=32)) for _ in range(2))
    here.run()
    there.run(address=client.scheduler.address)
    assert scores(there) == scores(here) == [[6.0] * 32]
    assert there.summary().steps == here.summary().steps
