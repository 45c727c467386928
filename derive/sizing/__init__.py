"""Sample sizes: closed forms, the least N, exact binomial sizes."""
