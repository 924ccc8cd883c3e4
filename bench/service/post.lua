-- For wrk: posts the file that follows "--".
function init(arguments)
    wrk.method = "POST"
    wrk.body = assert(io.open(arguments[1], "rb")):read("*a")
end
