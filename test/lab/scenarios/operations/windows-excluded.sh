#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

launch -np 2 --mca osc sm "${APP[@]}" window
expect error no-window-component 'rdma excluded'
expect_fix_works
# A program that handles the error, and goes on.
launch -np 2 --mca osc sm "$RANK" /usr/bin/python3 -c 'from mpi4py import MPI
try: MPI.Win.Create(bytearray(8))
except MPI.Exception: print("APP goes on")'
expect_status 0
expect warning no-window-component
