"""How good is this clustering, and how far do two labelings agree?"""
