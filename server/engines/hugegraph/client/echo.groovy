echoed
