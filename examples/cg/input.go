package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/grainhpc/grain/mtx"
)

// maxSide keeps the matrix, which is built on the host, within a few gigabytes.
const maxSide = 256

// poisson returns the seven-point Laplacian on a cube of n³ points, with zeros around it.
func poisson(n int) (*mtx.CSR[float64], error) {
	if n < 1 || n > maxSide {
		return nil, fmt.Errorf("the side of the cube is %d, but must be from 1 to %d", n, maxSide)
	}
	rows := n * n * n
	m := &mtx.CSR[float64]{
		Rows: rows, Cols: rows,
		RowStart: make([]int, 1, rows+1), Col: make([]int32, 0, 7*rows), Values: make([]float64, 0, 7*rows),
	}
	add := func(inside bool, col int, value float64) {
		if inside {
			m.Col, m.Values = append(m.Col, int32(col)), append(m.Values, value)
		}
	}
	for row := range rows {
		i, j, k := row/(n*n), row/n%n, row%n
		add(i > 0, row-n*n, -1)
		add(j > 0, row-n, -1)
		add(k > 0, row-1, -1)
		add(true, row, 6)
		add(k < n-1, row+1, -1)
		add(j < n-1, row+n, -1)
		add(i < n-1, row+n*n, -1)
		m.RowStart = append(m.RowStart, len(m.Col))
	}
	return m, nil
}

// load reads a matrix and makes sure that it is symmetric and positive definite.
// Its errors count rows and columns from 1, as the file does.
func load(s solver, file string) (*mtx.CSR[float64], error) {
	triplets, err := mtx.ReadFile[float64](file)
	if err != nil {
		return nil, err
	}
	m, err := triplets.CSR()
	if err == nil {
		err = checkEntries(m)
	}
	if err == nil {
		err = checkDefinite(s, m)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

func checkEntries(m *mtx.CSR[float64]) error {
	if m.Rows != m.Cols {
		return fmt.Errorf("the matrix is not square: it is %d × %d", m.Rows, m.Cols)
	}
	if m.Rows == 0 {
		return errors.New("the matrix is empty")
	}
	for i := range m.Rows {
		for k := m.RowStart[i]; k < m.RowStart[i+1]; k++ {
			j, v := int(m.Col[k]), m.Values[k]
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("the matrix is not finite: A(%d,%d) is %g", i+1, j+1, v)
			}
			// A file that lists both triangles may have rounded them differently.
			if mirror := at(m, j, i); math.Abs(v-mirror) > 1e-12*math.Abs(v) {
				return fmt.Errorf("the matrix is not symmetric, so not positive definite: A(%d,%d) is %g, but A(%d,%d) is %g",
					i+1, j+1, v, j+1, i+1, mirror)
			}
		}
	}
	for i := range m.Rows {
		if d := at(m, i, i); d <= 0 {
			return fmt.Errorf("%w: A(%d,%d) is %g", errNotDefinite, i+1, i+1, d)
		}
	}
	return nil
}

// checkDefinite solves a system with a random right-hand side.
//
// The solve that we want proves nothing, since A·1 may miss every bad eigenvector: for [1 2; 2 1] it converges at once.
// But while p·A·p stays positive, no part of the residual along an eigenvalue of zero or less ever shrinks, and a random
// vector has a part along each. So convergence from there shows, all but surely, that there is no such eigenvalue.
// Scaling to a unit diagonal keeps the eigenvalues' signs, and stops large rows from hiding small ones.
func checkDefinite(s solver, m *mtx.CSR[float64]) error {
	d := diagonal(m)
	scaled := *m
	scaled.Values = make([]float64, len(m.Values))
	b := make([]float64, m.Rows)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range m.Rows {
		b[i] = random.NormFloat64()
		for k := m.RowStart[i]; k < m.RowStart[i+1]; k++ {
			scaled.Values[k] = m.Values[k] / (math.Sqrt(d[i]) * math.Sqrt(d[m.Col[k]]))
		}
	}
	sys, err := newSystem(s, &scaled, b)
	if err != nil {
		return err
	}
	_, residual, err := sys.solve()
	// Rounding can make r converge for a singular matrix, but b − A·x keeps its part, about 1/√rows, in the null space.
	if err == nil && !(residual < 0.01/math.Sqrt(float64(m.Rows))) {
		return fmt.Errorf("%w: it is singular, to working precision", errNotDefinite)
	}
	return err
}

func at(m *mtx.CSR[float64], i, j int) float64 {
	lo, hi := m.RowStart[i], m.RowStart[i+1]
	if k, found := slices.BinarySearch(m.Col[lo:hi], int32(j)); found {
		return m.Values[lo+k]
	}
	return 0
}

func diagonal(m *mtx.CSR[float64]) []float64 {
	d := make([]float64, m.Rows)
	for i := range d {
		d[i] = at(m, i, i)
	}
	return d
}

// rowSums returns A·1.
func rowSums(m *mtx.CSR[float64]) []float64 {
	b := make([]float64, m.Rows)
	for i := range b {
		for _, v := range m.Values[m.RowStart[i]:m.RowStart[i+1]] {
			b[i] += v
		}
	}
	return b
}
