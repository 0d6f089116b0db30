package jit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// A PTXAS is NVIDIA's assembler as a program. A GPU's driver has its own, so this serves only to check kernels without a GPU.
type PTXAS struct{ command CC }

// FindPTXAS finds the one under $CUDA_HOME or $CUDA_PATH, or else on the PATH. It does not run it.
func FindPTXAS() (*PTXAS, error) {
	var names []string
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")} {
		if root != "" {
			names = append(names, filepath.Join(root, "bin", "ptxas"))
		}
	}
	for _, name := range append(names, "ptxas") {
		if path, err := exec.LookPath(name); err == nil {
			identity, err := identify(path)
			return &PTXAS{CC{name: name, path: path, identity: identity, timeLimit: timeLimit}}, err
		}
	}
	return nil, errors.New("no ptxas: it is not under $CUDA_HOME or $CUDA_PATH, nor on the PATH; " +
		"install the CUDA toolkit, or conda-forge's cuda-nvcc-tools")
}

// Check returns an error, with the assembler's messages, unless ptx assembles for an architecture such as "sm_90".
func (a *PTXAS) Check(cache *Cache, arch, ptx string) error {
	_, err := cache.cached(Recipe{Source: ptx, Machine: arch, Compiler: a.command.identity}, func() ([]byte, error) {
		j, err := startJob()
		if err != nil {
			return nil, fmt.Errorf("ptxas %w", err)
		}
		defer j.end()
		input := filepath.Join(j.dir, "kernel.ptx")
		if err := os.WriteFile(input, []byte(ptx), 0o600); err != nil {
			return nil, err
		}
		var log head
		args := []string{"--gpu-name", arch, "--output-file", filepath.Join(j.dir, "kernel.cubin"), input}
		if err := j.run(&a.command, "", args, io.Discard, &log); err != nil {
			return nil, fmt.Errorf("ptxas %w", err)
		}
		return nil, nil
	})
	return err
}
