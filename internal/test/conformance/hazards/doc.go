// Package hazards tests the space check with planted bugs, each beside the twin that corrects it.
package hazards
