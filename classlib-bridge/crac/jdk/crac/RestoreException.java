package jdk.crac;

/** Never thrown, since a hook's own exception is reported; but org.crac looks for the class. */
public class RestoreException extends Exception {
    private static final long serialVersionUID = 1;
}
