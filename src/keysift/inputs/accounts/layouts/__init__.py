"""The layouts of one line of a hash list. A list may mix them freely."""
