//go:build !unix

package toolexec

import (
	"os"
	"os/signal"
)

// Become runs a command and waits for it. Interrupts are left to the command, which shares our console.
func Become(args, env []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := command(args...)
	cmd.Env = env
	return cmd.Run()
}
