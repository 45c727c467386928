"""The prover for goals about elementary real functions."""
