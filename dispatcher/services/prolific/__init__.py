"""Recruiting and paying through Prolific's API.

Requests write down what is wanted, and the errand in `following` brings Prolific in line with it. No call is made
under a lock. The errand may die at any line or run twice at once, so each step checks its row again under the lock.
"""
