"""The review app’s endpoints. Each is a thin call of the function that its page uses."""
