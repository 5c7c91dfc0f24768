! A Fortran program, whose runtime has signal handlers of its own. With an argument, it crashes.
program ring
    use mpi
    implicit none
    integer :: error, total
    integer, pointer, volatile :: nowhere => null()

    call MPI_Init(error)
    if (command_argument_count() > 0) nowhere = 1
    call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    print '(a, i0)', 'APP fortran ', total
    call MPI_Finalize(error)
end program ring
