// Probe is the job in the Windows tests, where there is no sh.
//
//	probe args ...   print the other arguments as JSON
//	probe tree N     start a chain of N more, all deaf to Ctrl+Break, and never exit
//	probe leave      start such a process and exit
//	probe gate FILE  print a line, wait for FILE, print another and exit with 42
//	probe -c LINE    run a shell line, as the sh.exe that git starts its helpers with
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

func main() {
	switch os.Args[1] {
	case "args":
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[2:])
	case "tree":
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		if more, _ := strconv.Atoi(os.Args[2]); more > 0 {
			startTree(more - 1)
		}
		time.Sleep(10 * time.Minute)
	case "leave":
		startTree(0)
	case "-c":
		line, err := syntax.NewParser().Parse(strings.NewReader(os.Args[2]), "")
		if err != nil {
			log.Fatal(err)
		}
		shell, _ := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.Params(append([]string{"--"}, os.Args[min(4, len(os.Args)):]...)...))
		if err := shell.Run(context.Background(), line); err != nil {
			log.Fatal(err)
		}
	case "gate":
		fmt.Println("before")
		for _, err := os.Stat(os.Args[2]); err != nil; _, err = os.Stat(os.Args[2]) {
			time.Sleep(50 * time.Millisecond)
		}
		fmt.Println("after")
		os.Exit(42)
	}
}

func startTree(more int) {
	child := exec.Command(os.Args[0], "tree", strconv.Itoa(more))
	child.Stdout = os.Stdout
	if err := child.Start(); err != nil {
		log.Fatal(err)
	}
}
