"""What makes each cluster distinct?"""
