name: agent-mixer
version: 0.1.0
description: Four dials that decide how much the agent may change. Type /mixer.
