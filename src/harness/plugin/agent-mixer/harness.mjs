// Written by `agent-mixer install opencode`. Its plugin serves Kilo too, which has another name here.

export default "opencode";
