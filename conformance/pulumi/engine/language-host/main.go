// A language host for a plain `pulumi up`, installed as pulumi-language-nodejs and
// pulumi-language-python. Pulumi's own hosts are in other modules. Like them, it starts the SDK's
// entry point and reports how that ended.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	program string
	engine  string
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

// The provider is on PATH, so there is nothing to install.
func (host) GetRequiredPackages(
	context.Context, *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h host) Run(ctx context.Context, run *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	words := []string{"node", "node_modules/@pulumi/pulumi/cmd/run", fmt.Sprint("--dry-run=", run.DryRun)}
	if strings.HasSuffix(h.program, "python") {
		words = []string{"python", h.program + "-exec", fmt.Sprint("--dry_run=", run.DryRun)}
	}
	words = append(words,
		"--monitor="+run.MonitorAddress,
		"--engine="+h.engine,
		"--organization="+run.Organization,
		"--project="+run.Project,
		"--stack="+run.Stack,
		fmt.Sprint("--parallel=", run.Parallel),
		run.Info.EntryPoint,
	)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = run.Info.ProgramDirectory
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return &pulumirpc.RunResponse{Error: "the program failed: " + err.Error()}, nil
	}
	return &pulumirpc.RunResponse{}, nil
}

func main() {
	program, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		pulumirpc.RegisterLanguageRuntimeServer(server, host{program: program, engine: os.Args[len(os.Args)-1]})
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Port)
	log.Fatal(<-server.Done)
}
