! A Fortran program: its runtime takes the fatal signals before Open MPI can.
program app
    use mpi
    implicit none
    integer :: error, rank
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    print '(a, i0)', 'APP ok rank=', rank
    call MPI_Finalize(error)
end program app
