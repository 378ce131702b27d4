# The devices, how each is reached, and the values that may be sent to it. AGENTS.md has an example, and the console's
# Live view can add one. Take each limit from the operator or from a manual.
version: 1
devices: {}
