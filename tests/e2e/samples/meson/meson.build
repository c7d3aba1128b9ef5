project('sample', 'cpp', 'cuda')
executable('saxpy', '../saxpy.cu', dependencies: dependency('cuda', modules: ['cublas']))
