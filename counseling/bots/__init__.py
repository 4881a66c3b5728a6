"""Outside chatbots: registering one, so that it plays as a scheme."""
