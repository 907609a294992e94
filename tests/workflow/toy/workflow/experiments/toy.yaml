title: A mean
paper: eivfit
order: 10
caption: The error of a mean of $n$ draws <falls> as *n* grows.
alt: A line of errors falls along a line of their expectations.
compares_methods: true
columns:
  method: The mean, or an estimator of your own.
  n: The number of draws.
  error: The mean of $\bar x^2$.
  bound: Its expectation.
schema:
  sizes: { type: array, items: { type: integer, minimum: 1 } }
  replicates: { type: integer, minimum: 2 }
  scale: { type: number }
default: { sizes: [10, 100], replicates: 20, scale: 1e-3 }
quick: { replicates: 3 }
large: { replicates: 1000 }
