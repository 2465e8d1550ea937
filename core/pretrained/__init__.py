"""Pretrained networks: their files on the hub, their graphs, and running them."""
