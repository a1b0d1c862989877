"""Making a workspace, and checking that it is fit for a night."""
