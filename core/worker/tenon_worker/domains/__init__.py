"""What each parameter may be given (core/target/facts.h), and whether an argument keeps to that."""
