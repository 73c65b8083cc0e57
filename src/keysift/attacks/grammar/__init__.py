"""The grammar attack: a model of passwords, how it is learned, and its candidates in the order of probability."""
