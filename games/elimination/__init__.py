"""Games of perfect information in which seats drop out, one by one."""
