"""Compiles with the nvcc that the action's environment names, as local CUDA rules do."""

def _kernel(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".o")
    ctx.actions.run_shell(
        inputs = [ctx.file.src],
        outputs = [out],
        command = '"$CUDA_PATH/bin/nvcc" -c "$1" -o "$2"',
        arguments = [ctx.file.src.path, out.path],
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([out]))]

kernel = rule(_kernel, attrs = {"src": attr.label(allow_single_file = True)})
