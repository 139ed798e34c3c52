"""What the agent does with each turn: alerts, requests, the gate, the mind and the goodbye. Pure."""
