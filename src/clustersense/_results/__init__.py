"""What the results of all verbs share: their views, and their notices about pitfalls."""
