"""The search for logistic and count models: branch and bound on batches of nodes, in numpy."""
