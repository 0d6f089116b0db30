// The C side of bench/message. Its arguments, timer and output are those of bounce.go.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// Grain asks for huge pages behind a large view, so this does too.
static double *allocate(size_t n) {
    size_t huge = 2 << 20, bytes = (n * sizeof(double) / huge + 1) * huge;
    double *p = aligned_alloc(huge, bytes);
    if (!p) MPI_Abort(MPI_COMM_WORLD, 1);
    madvise(p, bytes, MADV_HUGEPAGE);
    return p;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, n = atoi(argv[1]), trips = atoi(argv[2]);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double *out = allocate(n), *in = allocate(n);
    for (int i = 0; i < n; i++) out[i] = 2.0 * i + rank, in[i] = -1;

    double *seconds = calloc(trips, sizeof *seconds);
    for (int trip = 0; trip < trips; trip++) {
        double start = MPI_Wtime();
        if (rank == 0) MPI_Send(out, n, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(in, n, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(out, n, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        seconds[trip] = MPI_Wtime() - start;
    }
    for (int i = 0; i < n; i++) {
        if (in[i] != 2.0 * i + 1 - rank) {
            fprintf(stderr, "element %d is %g\n", i, in[i]);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    for (int trip = 0; rank == 0 && trip < trips; trip++) printf("trip %.9f\n", seconds[trip]);
    MPI_Finalize();
}
