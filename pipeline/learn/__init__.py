"""Training the `learned` engine. Only `learn` imports this, as it loads scikit-learn."""
