"""The auditor's bundle."""
