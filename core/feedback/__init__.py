"""Practice feedback: who spoke when, what can be counted, moments to replay, and a report."""
