"""The models of the MGCM and AKD-DBPR papers. Each ranks one pair of slots."""
