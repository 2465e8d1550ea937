"""Progress and cancelling, threads, the cluster, the helper process, and files on disk."""
