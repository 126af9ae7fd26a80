"""A DATA folder in the layout of Kaggle's March Machine Learning Mania."""
