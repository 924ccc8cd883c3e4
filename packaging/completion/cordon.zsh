#compdef cordon

local -a found=(${(f)"$("@PROGRAMS@/complete" "${(@)words[2,CURRENT]}")"})
local joined='(*=|-D|-Xm?|-Xss)'
if (( $#found )); then
    compadd -- ${found:#$~joined}
    compadd -S '' -- ${(M)found:#$~joined}
else
    _files
fi
