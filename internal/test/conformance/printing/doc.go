// Package printing tests print and println in kernels, against what the same calls print in plain Go.
package printing
