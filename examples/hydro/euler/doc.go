// Package euler solves Euler's equations of compressible flow in a closed square, in the manner of CloverLeaf.
// The gas starts as in Sod's shock tube, with the diaphragm on a diagonal.
//
// It is the solver of the example hydro, and of the benchmark's rows of that name. It is not part of grain's API.
package euler
