// Package record tests grain.Record. It has no code but its tests, which run on the spaces of package graintest.
package record
