zone    = "west"
workers = 3
