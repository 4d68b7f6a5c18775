"""How many clusters are there, would they come back, and are they real?"""
