def update(q, state, action, reward, next_state, terminated, alpha, gamma, doubt=0.5):
    error = reward + (0 if terminated else gamma * q[next_state].max()) - q[state, action]
    q[state, action] += alpha * error * (1 if error > 0 else doubt)
