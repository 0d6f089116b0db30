// Package spoiling tests that no call reports success for data that a failure spoiled, and that other work goes on.
package spoiling
