package sandbox

import (
	"net"
	"os"
	"strings"
)

// help has one job here: the proxy, on the localhost that the sandbox shares.
func help(_ string, args []string) (int, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	cmd, signals := child(args[1:]), stopSignals()
	cmd.Env = withProxy(os.Environ(), listener)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go forward(signals, cmd.Process)
	go serveProxy(listener, strings.Split(args[0], ","))
	return exitCode(cmd), nil
}
