"""Links GLSL ES programs on the surfaceless EGL device, and prints what Mesa's compiler reports of each.

`cargo xtask release-check mali` runs it under QEMU, on an imitated Mali-G52. Each argument is a folder that holds
`shader.vert` and `shader.frag`.
"""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_uint, c_void_p
from pathlib import Path

EGL_PLATFORM_SURFACELESS = 0x31DD
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_CONTEXT_OPENGL_DEBUG = 0x31B0
EGL_NONE = 0x3038
GL_DEBUG_OUTPUT = 0x92E0
GL_DEBUG_OUTPUT_SYNCHRONOUS = 0x8242
GL_DONT_CARE = 0x1100
STAGES = {"shader.vert": 0x8B31, "shader.frag": 0x8B30}

DebugCallback = ctypes.CFUNCTYPE(None, c_uint, c_uint, c_uint, c_uint, c_int, c_char_p, c_void_p)


def open_context() -> ctypes.CDLL:
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetPlatformDisplay.restype = c_void_p
    egl.eglCreateContext.restype = c_void_p
    display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
    egl.eglInitialize(display, None, None)
    attributes = (c_int * 5)(EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE)
    context = egl.eglCreateContext(display, None, None, attributes)
    if not context or not egl.eglMakeCurrent(display, None, None, c_void_p(context)):
        sys.exit("there is no GLES 3 context")
    return ctypes.CDLL("libGLESv2.so.2")


def link(gl: ctypes.CDLL, folder: Path) -> None:
    program = gl.glCreateProgram()
    for name, stage in STAGES.items():
        shader = gl.glCreateShader(stage)
        gl.glShaderSource(shader, 1, (c_char_p * 1)((folder / name).read_bytes()), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)


def print_message(_source: int, _kind: int, _id: int, _severity: int, _length: int, text: bytes, _user: int) -> None:
    print(text.decode().strip())


def main() -> None:
    gl, callback = open_context(), DebugCallback(print_message)
    gl.glEnable(GL_DEBUG_OUTPUT)
    gl.glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS)
    gl.glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, None, True)
    gl.glDebugMessageCallback(callback, None)
    for folder in sys.argv[1:]:
        link(gl, Path(folder))


if __name__ == "__main__":
    main()
