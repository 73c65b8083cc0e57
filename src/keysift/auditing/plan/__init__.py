"""The steps of an audit, with the words, rules and masks that they try."""
