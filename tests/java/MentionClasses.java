import org.apache.ctakes.core.util.annotation.SemanticTui;
import org.apache.uima.fit.factory.JCasFactory;

/** Prints the typeID and the class of the mention that cTAKES makes for each semantic type. */
public class MentionClasses {
  public static void main(String[] arguments) throws Exception {
    var cas = JCasFactory.createJCas();
    for (SemanticTui tui : SemanticTui.values()) {
      String made = tui.getCreator().apply(cas).getType().getShortName();
      System.out.println(tui.name() + " " + tui.getGroupCode() + " " + made);
    }
  }
}
