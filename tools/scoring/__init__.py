"""What `score_body.py` and `score_worn.py` share.

Motion capture goes in. Each clip is turned into the tracking that a headset and controllers would report, `inhabit
solve` makes a body from that tracking alone, and the body is compared with the capture. A table of errors comes out.
"""
