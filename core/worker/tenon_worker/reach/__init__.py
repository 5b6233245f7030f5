"""What code can do outside its process, whether or not any call was seen to (target/reach.h)."""
