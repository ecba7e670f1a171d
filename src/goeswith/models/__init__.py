"""The models, one file each, behind the contract in `base`."""
